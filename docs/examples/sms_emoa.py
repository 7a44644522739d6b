"""Any of pymoo's genetic algorithms can select the trees."""

from pymoo.algorithms.moo.sms import SMSEMOA

from moo_dispatch import Gp


class GpSmsEmoa(Gp):
    def algorithm(self, operators):
        return SMSEMOA(self.population, eliminate_duplicates=False, **operators)
