"""A widget with pandas and matplotlib: mean sales by month, for one region."""

import matplotlib.pyplot as plt
import pandas as pd
from shiny.express import input, render, ui

sales = pd.DataFrame({"day": pd.date_range("2026-01-01", periods=365), "number": range(365)})
sales["region"] = sales["number"].mod(3).map({0: "North", 1: "South", 2: "West"})
sales["amount"] = 100 + sales["number"].mul(37).mod(41) + sales["number"] / 10

ui.input_select("region", "Region", ["North", "South", "West"])


@render.plot(alt="Mean sales by month")
def chart() -> object:
    chosen = sales[sales["region"] == input.region()]
    means = chosen.groupby(chosen["day"].dt.month)["amount"].mean()
    figure, axes = plt.subplots()
    axes.bar(means.index, means)
    axes.set(xlabel="Month", ylabel="Mean sales", title=input.region())
    return figure
