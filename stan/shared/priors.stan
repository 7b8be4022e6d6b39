// Each prior holds for the test's typical value, and its SD again for the items around that value. Thresholds are
// measured against the typical slope. Were the items independent, they would all pull the same way, and in a long
// test together move and stretch the scale of ability.
real typical_log_slope = size(steepness) > 0 ? mean(log(steepness)) : slope_prior[1];
vector[T] place = threshold * exp(typical_log_slope - slope_prior[1]);
real typical_place = mean(place);
typical_log_slope ~ normal(slope_prior[1], slope_prior[2]);
steepness ~ lognormal(typical_log_slope, slope_spread);
typical_place ~ normal(threshold_prior[1], threshold_prior[2]);
place ~ normal(typical_place, threshold_prior[2]);
target += T * typical_log_slope - sum(log(abs(slope[item])));  // the Jacobian from location to place
