"""Line readers that run a CTC network, and the training of our own."""
