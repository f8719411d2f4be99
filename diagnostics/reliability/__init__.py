"""Removal rates, mean times, alert levels and Weibull fits."""
