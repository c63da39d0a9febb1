"""After a small product, the BLAS threads of numpy and scipy spin, and keep the cores from real work."""

import scipy.linalg  # noqa: F401 (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

one_blas_thread = ThreadpoolController().select(threading_layer="pthreads").wrap(limits=1)
