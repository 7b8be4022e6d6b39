"""What follows from responses or from a fit, one method to a file."""
