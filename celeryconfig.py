"""Celery reads this when it is given no `-A`, so that `celery worker` and `celery status` work in this folder."""

from thumbnails.worker.configuration import celery_settings

globals().update(celery_settings())
