"""Background work. The job row is the truth, and the broker is disposable."""
