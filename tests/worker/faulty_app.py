"""The worker, with timings of under a second and a renderer that fails on request."""

import dataclasses
import os

from thumbnails.transport.policy import Backoff
from thumbnails.worker.configuration import create_app
from thumbnails.worker.parent import Parent


class QuickParent(Parent):
    def policy(self, settings):
        return dataclasses.replace(
            super().policy(settings),
            redelivery_delay_seconds=float(os.environ["TEST_SPACING"]),
            backoff=Backoff(0.1, 0.4),
            close_grace_seconds=0.5,
            probe_interval_seconds=0.1,
        )


app = create_app()
app.conf.update(worker_consumer=f"{__name__}:QuickParent", thumbnails_renderer="tests.worker.faults:render")
