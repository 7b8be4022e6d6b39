"""Bayesian fits: setting Stan up, sampling, and checking the sampler."""
