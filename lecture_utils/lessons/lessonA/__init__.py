"""Appendix A: the primer."""
