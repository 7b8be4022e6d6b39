// Each pattern's likelihood at each node, summed over the nodes.
matrix[I + T + 1, Q] stacked = append_row(append_row(log_lowest, log_higher), ones);
matrix[I + T + 1, Q] log_p = rep_matrix(0, I + T + 1, Q);
log_p += stacked;                           // in two steps, so that Stan differentiates what follows as whole matrices
target += dot_product(frequency, log(exp(design * log_p) * weight));
