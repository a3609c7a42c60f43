"""What `django test` runs. No serializer here knows of firn."""

import json

from django.test import TestCase
from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from rest_framework import generics, serializers
from rest_framework.renderers import JSONRenderer

from ledger.models import Clerk, Line, Order, Receipt, Shelf


class Orders(serializers.ModelSerializer):
    class Meta:
        model = Order
        fields = ["id", "pk", "reference", "clerks", "line_set", "receipt"]


class Receipts(serializers.ModelSerializer):
    class Meta:
        model = Receipt
        fields = ["order"]


class Lines(serializers.ModelSerializer):
    declared = serializers.PrimaryKeyRelatedField(source="order", read_only=True)
    far = serializers.ReadOnlyField(source="order.reference")

    class Meta:
        model = Line
        fields = ["order", "order_id", "receipt", "referred", "shelf", "declared", "far"]


class Choice(serializers.Serializer):
    order = serializers.PrimaryKeyRelatedField(queryset=Order.objects.all())


def written(serializer):
    return json.loads(JSONRenderer().render(serializer.data))


class Json(TestCase):
    def setUp(self):
        self.clerk = Clerk.objects.create()
        self.order = Order.objects.create()
        self.order.clerks.add(self.clerk)
        self.line = Line.objects.create(order=self.order, referred=self.order,
                                        receipt=Receipt.objects.create(order=self.order),
                                        shelf=Shelf.objects.create())

    def test_ids_and_the_keys_that_point_to_them_are_strings(self):
        id, reference = str(self.order.id), str(self.order.reference)
        self.assertGreater(self.order.id, 2**53)
        self.assertEqual(written(Orders(self.order)), {
            "id": id, "pk": id, "reference": reference, "clerks": [str(self.clerk.id)],
            "line_set": [self.line.id], "receipt": id})
        self.assertEqual(written(Lines(self.line)), {
            "order": id, "order_id": id, "receipt": id, "referred": reference,
            "shelf": self.line.shelf.id, "declared": id, "far": reference})
        self.assertEqual(written(Receipts(self.line.receipt)), {"order": id})
        self.assertEqual(written(Choice(self.line)), {"order": id})

    def test_either_form_is_read_and_a_rounded_one_is_not(self):
        self.line.delete()
        for form in str, int:
            choice = Choice(data={"order": form(self.order.id)})
            self.assertTrue(choice.is_valid(), choice.errors)
            self.assertEqual(choice.validated_data["order"], self.order)
            change = Orders(self.order, data={"reference": form(2**63 - 1)}, partial=True)
            self.assertTrue(change.is_valid(), change.errors)
            self.assertEqual(change.save().reference, 2**63 - 1)
        for bad in float(self.order.id), "1e18", True, 2**63:
            self.assertFalse(Orders(self.order, data={"reference": bad}, partial=True).is_valid())

    def test_openapi_says_so(self):
        routes = [path(each.__name__, generics.CreateAPIView.as_view(serializer_class=each))
                  for each in (Orders, Lines)]
        schemas = SchemaGenerator(patterns=routes).get_schema(public=True)["components"]["schemas"]
        numbers = {name for schema in schemas.values()
                   for name, field in schema["properties"].items()
                   if field.get("items", field)["type"] != "string"}
        self.assertEqual(numbers, {"line_set", "shelf"})
