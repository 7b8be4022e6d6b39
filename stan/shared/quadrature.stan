vector[Q] ones = ones_vector(Q);
vector[Q] log_weight = log_softmax(-0.5 * square(node));
// How many times each pattern takes each of its batch's columns.
matrix[max(answer), N] counts = rep_matrix(0, max(answer), N);
counts[1] = -typical;
counts[2] = ones_row_vector(N);
for (n in 1:N) {
  for (place in answer[answered[n] + 1:answered[n + 1]]) counts[place, n] += 1;
}
