int<lower=1> I;                             // items
int<lower=I> T;                             // thresholds: an item with K categories has K - 1
array[T] int<lower=1, upper=I> item;        // whose each threshold is
vector<lower=-1, upper=1>[I] direction;     // -1 for an item on which able people score lower
vector<lower=0, upper=1>[I] common;         // 1 for an item that everyone answered once

int<lower=2> Q;                             // nodes over which ability is integrated out
vector[Q] node;                             // equally spaced values of a standard normal

int<lower=1> N;                             // distinct patterns of answers
row_vector<lower=1>[N] frequency;           // how many people gave each
row_vector[N] typical;                      // about each pattern's log-likelihood, taken out against underflow

// Neighbouring patterns form a batch, which needs only some of the nodes and some of the columns of `log_p`.
int<lower=1> B;
array[B, 2] int<lower=1, upper=N> batch;    // its first and last pattern
array[B, 2] int<lower=1, upper=Q> window;   // its first and last node
array[B + 1] int<lower=0> listed;           // how many columns the earlier batches have
array[listed[B + 1]] int<lower=1, upper=I + T + 2> column;
array[N + 1] int<lower=0> answered;         // how many answers the earlier patterns have
array[answered[N + 1]] int<lower=3> answer; // each one's place among its batch's columns

vector[2] slope_prior;                      // lognormal
real<lower=0> slope_spread;                 // the SD of log slopes within the test
vector[2] threshold_prior;                  // normal
