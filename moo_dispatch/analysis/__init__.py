"""Measurements that replay the policies of finished runs."""
