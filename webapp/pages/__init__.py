"""Views, forms and sockets, one module for each area."""
