from django.contrib.auth.models import AbstractUser
from django.db import models

from firn.django import FirnField


class Clerk(AbstractUser):
    id = FirnField(primary_key=True)


class Order(models.Model):
    id = FirnField(primary_key=True)
    reference = FirnField(unique=True, editable=True)
    clerks = models.ManyToManyField(Clerk)


class Receipt(models.Model):
    order = models.OneToOneField(Order, models.CASCADE, primary_key=True)


class Shelf(models.Model):
    pass


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    receipt = models.ForeignKey(Receipt, models.CASCADE, null=True)
    referred = models.ForeignKey(Order, models.CASCADE, to_field="reference", related_name="+")
    shelf = models.ForeignKey(Shelf, models.CASCADE)
