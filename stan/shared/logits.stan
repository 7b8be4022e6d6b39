matrix[2, T] lines = rep_matrix(0, 2, T);
lines += [slope[item]', location'];         // in two steps, so that Stan differentiates what follows as whole matrices
matrix[Q, T] logits = append_col(node, -ones) * lines;
