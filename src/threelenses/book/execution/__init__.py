"""Start the kernels that execute the pages."""
