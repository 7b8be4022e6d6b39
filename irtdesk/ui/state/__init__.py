"""What all views share: the document, the current fit, and the jobs that work on them."""
