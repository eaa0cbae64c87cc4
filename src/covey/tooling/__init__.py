"""The internal interface by which the engine's tools reach the layers below them.

It is not public, and features may not import it. A tool imports unexported names only from the
modules here, which are split so that none loads a part of the engine that its users do not need.
"""
