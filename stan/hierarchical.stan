// P(grade > k) = logistic(ability - threshold[k] - severity), with abilities, first thresholds, steps and
// raters' severities partially pooled. With two grades it is the hierarchical Rasch model.
functions {
  #include shared/functions.stan

  // A pooled parameter is sampled with this SD and then rescaled: with its own SD if centred is 1, and with an SD
  // of 1 if centred is 0. In between it is centred while its SD is large, and non-centred as its SD nears 0.
  vector sampled_sd(vector sd, real centred) {
    return sqrt(centred * square(sd) + 1 - centred);
  }

  vector totals(vector counts, array[] int owner, int owners) {
    vector[owners] total = zeros_vector(owners);
    for (c in 1:size(owner)) total[owner[c]] += counts[c];
    return total;
  }
}
data {
  int<lower=2> P;                           // people
  int<lower=1> R;                           // raters; 1 when none are named
  int<lower=1> I;                           // items
  int<lower=I> T;                           // thresholds: an item with K grades has K - 1
  array[T] int<lower=1, upper=I> item;      // whose each threshold is
  int<lower=0> S;                           // step SDs: one, or one for each item
  array[T - I] int<lower=1, upper=S> step_group;

  // P(k) = P(grade >= k) * P(grade <= k) * (1 - exp(-step)), so an attempt tells only of the two thresholds
  // beside its grade. Attempts are counted in cells, one for each person, threshold and rater.
  int<lower=1> C;
  array[C] int<lower=1, upper=P> person;
  array[C] int<lower=1, upper=T> boundary;
  array[C] int<lower=1, upper=R> rater;
  vector<lower=1>[C] beside;                // attempts graded just above or just below the threshold
  vector<lower=0>[C] above;
  vector[T - I] between;                    // attempts graded within each step

  // For abilities, first thresholds, steps and severities, in that order:
  vector<lower=0>[4] sd_prior;              // the scale of the half-normal prior on their SD, or 0 for flat
  vector<lower=0, upper=1>[4] centred;      // how they are sampled, which leaves the posterior as it is
  vector[2] mean_prior;                     // Cauchy
  int<lower=0, upper=1> soft;               // 0 fixes these people's mean ability at 0; 1 only its expectation
}
transformed data {
  vector[P] person_above = totals(above, person, P);
  vector[T] boundary_above = totals(above, boundary, T);
  vector[R] rater_above = totals(above, rater, R);
}
parameters {
  vector<lower=0>[1] sd_ability;
  vector<lower=0>[1] sd_first;
  vector<lower=0>[S] sd_step;
  vector<lower=0>[R > 1] sd_severity;
  sum_to_zero_vector[P] raw_ability;
  sum_to_zero_vector[I] raw_first;
  vector<lower=0>[T - I] raw_step;
  sum_to_zero_vector[R] raw_severity;
  real centre;                              // these items' mean first threshold, less these people's mean ability
  real raw_mean_first;
  vector[soft] raw_origin;
}
transformed parameters {
  real raw_sd_ability = sampled_sd(sd_ability, centred[1])[1];
  real raw_sd_first = sampled_sd(sd_first, centred[2])[1];
  vector[S] raw_sd_step = sampled_sd(sd_step, centred[3]);
  real raw_sd_severity = prod(sampled_sd(sd_severity, centred[4]));

  // The data see only differences, so each mean is sampled apart from the spread around it.
  real origin = sum(raw_origin) * sd_ability[1] / sqrt(P);
  real mean_first = origin + centre + raw_mean_first * sd_first[1] / sqrt(I);
  vector[P] ability = origin + raw_ability * (sd_ability[1] / raw_sd_ability);
  vector[I] first = origin + centre + raw_first * (sd_first[1] / raw_sd_first);
  vector[T - I] step = raw_step .* (sd_step ./ raw_sd_step)[step_group];
  vector[T] threshold = climb(first, step, item);
  vector[R] severity = raw_severity * (prod(sd_severity) / raw_sd_severity);
}
model {
  sd_ability ~ spread(sd_prior[1]);
  sd_first ~ spread(sd_prior[2]);
  sd_step ~ spread(sd_prior[3]);
  sd_severity ~ spread(sd_prior[4]);
  mean_first ~ cauchy(mean_prior[1], mean_prior[2]);

  raw_origin ~ std_normal();
  raw_mean_first ~ std_normal();
  raw_ability ~ normal(0, raw_sd_ability);
  raw_first ~ normal(0, raw_sd_first);
  raw_step ~ normal(0, raw_sd_step[step_group]);
  raw_severity ~ normal(0, raw_sd_severity);
  target += log(raw_sd_ability * raw_sd_first * raw_sd_severity);  // summing to zero takes a dimension away

  // above ~ binomial(beside, odds / (1 + odds)), written out so that a cell costs one logarithm.
  vector[C] odds = exp(ability)[person] .* exp(-threshold)[boundary];
  if (R > 1) odds = odds .* exp(-severity)[rater];
  target += person_above' * ability - boundary_above' * threshold - rater_above' * severity;
  target += -dot_product(beside, log1p(odds));
  target += dot_product(between, log1m_exp(-step));
}
