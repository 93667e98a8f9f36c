"""Commands that measure systems, and exchange data with other tools."""

from forensic_spk.cli.research import evaluate, exchange, train

COMMANDS = (evaluate.evaluate, train.train, exchange.features, exchange.score, evaluate.calibrate)
