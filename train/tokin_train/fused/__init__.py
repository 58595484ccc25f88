"""Training steps as Triton kernels. Not every PyTorch has Triton, so these modules are imported only when used."""
