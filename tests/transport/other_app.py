"""A Celery app that has nothing to do with thumbnails."""

import json
import os
import time

from celery import Celery
from celery.exceptions import Reject

import thumbnails.transport.broker  # noqa: F401

app = Celery("other", broker=os.environ["TEST_BROKER_URL"])
app.conf.update(
    task_acks_late=True,
    task_acks_on_failure=False,
    task_routes={"report": {"queue": "reports & more"}},
    broker_transport_options={"redelivery_delay_seconds": 0.5, "namespace": "other"},
    worker_redirect_stdouts=False,
)
_seen = set()


def say(message, **fields):
    print(json.dumps({"message": message, "at": time.time(), **fields}), flush=True)


@app.task(name="add")
def add(left, right):
    say("added", total=left + right, is_whole=isinstance(left + right, int))
    return left + right


@app.task(name="report")
def report():
    say("reported")


@app.task(name="fail_once")
def fail_once(how):
    say("attempted", how=how)
    if how not in _seen:
        _seen.add(how)
        raise Reject(requeue=True) if how == "reject" else ValueError(how)


@app.task(name="retried", bind=True)
def retried(self):
    say("retried", retries=self.request.retries)
    if self.request.retries < 2:
        raise self.retry(countdown=0.1)


@app.task(name="block")
def block():
    say("blocking")
    time.sleep(3600)
