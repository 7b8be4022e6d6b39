// Each item's ordered thresholds, from its first one and the positive steps that follow.
vector climb(vector first, vector step, array[] int item) {
  vector[size(item)] place;
  for (t in 1:size(item)) {
    place[t] = t == 1 || item[t] != item[t - 1] ? first[item[t]] : place[t - 1] + step[t - item[t]];
  }
  return place;
}

// A half-normal prior on standard deviations. A scale of 0 stands for a flat prior.
real spread_lpdf(vector sd, real scale) {
  return scale > 0 ? normal_lpdf(sd | 0, scale) : 0;
}
