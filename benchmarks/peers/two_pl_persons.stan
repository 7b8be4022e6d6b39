// The 2PL with one ability for each person, in slope-intercept form as in edstan, and with our priors.
data {
  int P, I, N;
  array[N] int person, item, score;
}
parameters {
  vector<lower=0>[I] slope;
  vector[I] location;
  vector[P] ability;
}
transformed parameters {
  vector[I] threshold = location ./ slope;
}
model {
  real typical = mean(log(slope));
  vector[I] place = threshold * exp(typical - 0.2);
  typical ~ normal(0.2, 0.7);
  slope ~ lognormal(typical, 0.7);
  mean(place) ~ normal(0, 3);
  place ~ normal(mean(place), 3);
  target += I * typical - sum(log(slope));
  ability ~ std_normal();
  score ~ bernoulli_logit(slope[item] .* ability[person] - location[item]);
}
