// The hierarchical graded model as it is usually written: one term for each attempt, and soft centring.
data {
  int P, I, N, K;
  array[N] int person, item, score;
}
parameters {
  real<lower=0> sd_ability, sd_first, sd_step;
  real mean_first;
  vector[P] ability;
  vector[I] first;
  array[I] vector<lower=0>[K - 2] step;
}
transformed parameters {
  array[I] vector[K - 1] cuts;
  for (i in 1:I) cuts[i] = cumulative_sum(append_row(first[i], step[i]));
}
model {
  sd_ability ~ normal(0, 3);
  sd_first ~ normal(0, 3);
  sd_step ~ normal(0, 3);
  mean_first ~ cauchy(0, 5);
  ability ~ normal(0, sd_ability);
  first ~ normal(mean_first, sd_first);
  for (i in 1:I) step[i] ~ normal(0, sd_step);
  for (n in 1:N) target += ordered_logistic_lupmf(score[n] + 1 | ability[person[n]], cuts[item[n]]);
}
generated quantities {
  vector[I * (K - 1)] threshold;
  for (i in 1:I) threshold[(i - 1) * (K - 1) + 1:i * (K - 1)] = cuts[i];
}
