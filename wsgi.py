"""`gunicorn wsgi:app`, with gunicorn.conf.py beside it, is the same as `thumbnails api`."""

from thumbnails.api.process import ApiProcess
from thumbnails.settings.api import ApiSettings

app = ApiProcess(ApiSettings.load())
