// The columns: ones, for `typical`; the weights; each item's lowest category; and the category above each threshold.
// Everyone starts from the lowest category of the common items, so only the higher answers to those take any work.
matrix[Q, I + T + 2] log_p = rep_matrix(1, Q, I + T + 2);
log_p[:, 2:2] = log_lowest * to_matrix(common) + to_matrix(log_weight);
log_p[:, 3:I + 2] = log_lowest;
log_p[:, I + 3:] = log_higher - diag_post_multiply(log_lowest[:, item], common[item]);

// Each pattern's likelihood at each node, summed over the nodes.
for (b in 1:B) {
  int from = batch[b, 1], to = batch[b, 2], low = window[b, 1], high = window[b, 2];
  int used = listed[b + 1] - listed[b];
  matrix[high - low + 1, to - from + 1] joint
    = exp(log_p[low:high, segment(column, listed[b] + 1, used)] * counts[1:used, from:to]);
  target += dot_product(frequency[from:to], log(ones[low:high]' * joint));
}
