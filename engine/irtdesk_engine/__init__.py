"""The statistics of IRT Desk."""
