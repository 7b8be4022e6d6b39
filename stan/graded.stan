// The graded response model, P(X >= k) = logistic(slope * (ability - threshold[k])), with ability ~ N(0, 1)
// integrated out. With two categories it is the 2PL.
functions {
  #include shared/functions.stan
}
data {
  #include shared/patterns.stan
  vector[T - I] between;                    // how many answers lie within each step
}
transformed data {
  #include shared/quadrature.stan
  array[I] int lowest;                      // each item's first threshold
  array[T] int next;                        // the item's next threshold, or T + 1 after its last
  for (t in 1:T) {
    if (t == 1 || item[t] != item[t - 1]) lowest[item[t]] = t;
    next[t] = t < T && item[t + 1] == item[t] ? t + 1 : T + 1;
  }
}
parameters {
  // On the logit scale the posterior is nearly normal.
  vector<lower=0>[I] steepness;
  vector[I] first;
  vector<lower=0>[T - I] step;
}
transformed parameters {
  vector[I] slope = direction .* steepness;
  vector[T] location = climb(first, step, item);
  vector[T] threshold = location ./ slope[item];
}
model {
  #include shared/priors.stan

  #include shared/logits.stan
  // P(k) = P(X >= k) * P(X < k + 1) * (1 - exp(-step)). The last factor is the same at every node.
  matrix[Q, T + 1] log_below = rep_matrix(0, Q, T + 1);
  log_below[:, 1:T] = -log1p_exp(logits);
  matrix[Q, I] log_lowest = log_below[:, lowest];
  matrix[Q, T] log_higher = logits + log_below[:, 1:T] + log_below[:, next];
  target += dot_product(between, log1m_exp(-step));
  #include shared/integrate.stan
}
