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
  slope ~ lognormal(0.2, 0.7);
  threshold ~ normal(0, 3);
  target += -sum(log(slope));
  ability ~ std_normal();
  score ~ bernoulli_logit(slope[item] .* ability[person] - location[item]);
}
