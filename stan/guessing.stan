// The 3PL, P(right) = guessing + (1 - guessing) * logistic(slope * (ability - threshold)), with
// ability ~ N(0, 1) integrated out.
data {
  #include shared/patterns.stan
  vector[2] guessing_prior;                 // beta
}
transformed data {
  #include shared/quadrature.stan
}
parameters {
  vector<lower=0>[I] steepness;
  vector[I] location;                       // slope * threshold
  vector<lower=0, upper=1>[I] guessing;
}
transformed parameters {
  vector[I] slope = direction .* steepness;
  vector[I] threshold = location ./ slope;
}
model {
  #include shared/priors.stan
  guessing ~ beta(guessing_prior[1], guessing_prior[2]);

  #include shared/logits.stan
  matrix[Q, I] log_lowest = rep_matrix(log1m(guessing)', Q) - log1p_exp(logits);
  matrix[Q, I] log_higher = log1m_exp(log_lowest);
  #include shared/integrate.stan
}
