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
  matrix[I, T] owns = rep_matrix(0, I, T);
  matrix[T, T] passed = rep_matrix(0, T, T);  // the thresholds passed on the way to each category
  for (t in 1:T) {
    owns[item[t], t] = 1;
    passed[t] = owns[item[t]];
  }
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

  real sd = has_slopes ? 1 : sd_ability[1];
  matrix[T, Q] log_odds = passed * (sd * slope[item] * node - location * ones);
  matrix[I, Q] log_lowest = -log1p(owns * exp(log_odds));
  matrix[T, Q] log_higher = log_odds + log_lowest[item];
  #include shared/integrate.stan
}
