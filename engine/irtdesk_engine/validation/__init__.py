"""How well a model predicts answers that it has not seen: K-fold cross-validation, PSIS-LOO and WAIC."""
