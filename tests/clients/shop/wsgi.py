import os

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

# The worst case under --preload: the master holds a number and forks with it.
if os.environ.get("SHOP_ID_AT_IMPORT"):
    from firn.django import next_id
    next_id()
