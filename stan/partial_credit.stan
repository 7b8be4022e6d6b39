// Adjacent categories, log P(k) / P(k - 1) = slope * (ability - threshold[k]), with ability integrated out.
// With slopes this is the GPCM, and ability ~ N(0, 1). Without, it is the PCM (the Rasch model for two
// categories): every slope is 1, and ability ~ N(0, sd_ability).
functions {
  #include shared/functions.stan
}
data {
  #include shared/patterns.stan
  int<lower=0, upper=1> has_slopes;
  real<lower=0> sd_ability_prior;
}
transformed data {
  #include shared/quadrature.stan
  matrix[T, I] owner = rep_matrix(0, T, I);
  for (t in 1:T) owner[t, item[t]] = 1;
}
parameters {
  vector<lower=0>[has_slopes ? I : 0] steepness;
  vector<lower=0>[has_slopes ? 0 : 1] sd_ability;
  vector[T] location;                       // slope * threshold
}
transformed parameters {
  vector[I] slope = has_slopes ? direction .* steepness : ones_vector(I);
  vector[T] threshold = location ./ slope[item];
}
model {
  #include shared/priors.stan
  sd_ability ~ spread(sd_ability_prior);

  // A category's log odds against the lowest are the sum over the thresholds passed on the way.
  matrix[2, T] passed = [(has_slopes ? 1 : sd_ability[1]) * slope[item]', location'];
  for (t in 2:T) {
    if (item[t] == item[t - 1]) passed[:, t] += passed[:, t - 1];
  }
  matrix[2, T] lines = rep_matrix(0, 2, T);
  lines += passed;                          // in two steps, so that Stan differentiates what follows as whole matrices
  matrix[Q, T] log_odds = append_col(node, -ones) * lines;
  matrix[Q, I] log_lowest = -log1p(exp(log_odds) * owner);
  matrix[Q, T] log_higher = log_odds + log_lowest[:, item];
  #include shared/integrate.stan
}
