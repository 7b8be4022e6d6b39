// The hierarchical binary model as it is usually written: one term for each attempt, and soft centring.
data {
  int P, I, N;
  array[N] int person, item, score;
}
parameters {
  real<lower=0> sd_ability, sd_first;
  real mean_first;
  vector[P] ability;
  vector[I] threshold;
}
model {
  sd_ability ~ normal(0, 3);
  sd_first ~ normal(0, 3);
  mean_first ~ cauchy(0, 5);
  ability ~ normal(0, sd_ability);
  threshold ~ normal(mean_first, sd_first);
  score ~ bernoulli_logit(ability[person] - threshold[item]);
}
