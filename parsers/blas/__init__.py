"""hipblas-bench, rocblas-bench and hipblaslt-bench, which print one form."""
