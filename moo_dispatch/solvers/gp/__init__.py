"""Genetic programming: DEAP's trees and variation under pymoo's selection."""
