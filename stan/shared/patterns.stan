int<lower=1> I;                             // items
int<lower=I> T;                             // thresholds: an item with K categories has K - 1
array[T] int<lower=1, upper=I> item;        // whose each threshold is
vector<lower=-1, upper=1>[I] direction;     // -1 for an item on which able people score lower

int<lower=1> N;                             // distinct patterns of answers
vector<lower=1>[N] frequency;               // how many people gave each
matrix<lower=0>[N, I + T] answers;          // counts: each item's lowest category, then that above each threshold
vector[N] typical;                          // about each pattern's log-likelihood, taken out against underflow

int<lower=2> Q;                             // nodes over which ability is integrated out
row_vector[Q] node;                         // equally spaced values of a standard normal

vector[2] slope_prior;                      // lognormal
real<lower=0> slope_spread;                 // the SD of log slopes within the test
vector[2] threshold_prior;                  // normal
