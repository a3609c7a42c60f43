import os

SECRET_KEY = "for a test"
ALLOWED_HOSTS = ["*"]
INSTALLED_APPS = ["shop"]
ROOT_URLCONF = "shop.urls"
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "django",
                         "USER": "postgres", "HOST": os.environ["SHOP_DATABASE_HOST"]}}
FIRN = {"store": os.environ["SHOP_STORE"], "reserve": "2s", "max_skew": "2s",
        "open_timeout": "1s"}
