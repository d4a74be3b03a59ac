"""One thread a conversion: slots are processes under a CPU quota, and pools are sized by the node's cores."""

import os

for _variable in ("OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "VIPS_CONCURRENCY", "OPENIMAGEIO_THREADS"):
    os.environ.setdefault(_variable, "1")
