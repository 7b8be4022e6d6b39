matrix[N, I + T + 1] design = append_col(answers, -typical);
row_vector[Q] ones = ones_row_vector(Q);
vector[Q] weight = softmax(-0.5 * square(node'));
