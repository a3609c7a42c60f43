import os

from django.http import JsonResponse
from django.urls import path
from sqlalchemy import create_engine
from sqlalchemy.orm import Session
from sqlalchemy.pool import NullPool

import firn
from shop.models import Order
from shop.tables import Parcel

engine = create_engine(os.environ["SHOP_SQLALCHEMY_URL"], poolclass=NullPool)


def buy(request):
    try:
        orders = [Order.objects.create(item="one"),
                  *Order.objects.bulk_create(Order(item="many") for _ in range(20))]
        with Session(engine) as session, session.begin():
            parcels = [Parcel(item="many") for _ in range(20)]
            session.add_all(parcels)
            session.flush()
            return JsonResponse({"pid": os.getpid(), "ids": [row.id for row in orders + parcels]})
    except firn.Error as error:
        return JsonResponse({"pid": os.getpid(), "code": error.code}, status=503)


urlpatterns = [path("buy", buy)]
