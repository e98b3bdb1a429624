from django.db import models


class Product(models.Model):
    name = models.CharField(max_length=40)
    unit_price = models.DecimalField(max_digits=8, decimal_places=2)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Customer(models.Model):
    full_name = models.CharField(max_length=40)
    email = models.EmailField()
    address_line_1 = models.CharField(max_length=80, blank=True)
    avatar_url = models.URLField(null=True)
    balance = models.DecimalField(max_digits=22, decimal_places=2)
    born_on = models.DateField()
    last_seen_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]


class Document(models.Model):
    title = models.CharField(max_length=80, blank=True)
    original_name = models.CharField(max_length=255, editable=False)
    file = models.FileField()
