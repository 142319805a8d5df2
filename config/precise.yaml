# Chaurasia's linear studies at a hundred times the paper's replicates.
studies:
  chaurasia_iid_normal: &precise {replicates: 10000}
  chaurasia_correlated_normal: *precise
  chaurasia_correlated_gamma: *precise
  chaurasia_t5: *precise
  chaurasia_laplace: *precise
