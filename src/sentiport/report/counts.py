"""The numbers that the report shows. All of them count reviews, not mentions."""

import polars as pl

from sentiport.schema import SENTIMENTS


def overall_split(reviews: pl.DataFrame) -> dict[str, int]:
    return {name: int((reviews["sentiment"] == name).sum()) for name in SENTIMENTS}


def ranked_themes(mentions: pl.DataFrame) -> pl.DataFrame:
    """`theme, reviews, positive, neutral, negative`, the most mentioned first."""
    by_sentiment = {
        name: pl.col("row").filter(pl.col("sentiment") == name).n_unique() for name in SENTIMENTS
    }
    return (
        mentions.drop_nulls("theme")
        .group_by("theme")
        .agg(reviews=pl.col("row").n_unique(), **by_sentiment)
        .sort("reviews", "theme", descending=[True, False])
    )


def leaders(ranking: pl.DataFrame, sentiment: str, most: int) -> pl.DataFrame:
    """The themes with the most reviews of one sentiment."""
    mentioned = ranking.filter(pl.col(sentiment) > 0)
    return mentioned.sort(sentiment, descending=True, maintain_order=True).head(most)
