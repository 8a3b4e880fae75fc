"""Two made-up domains that share their grammar and opinions, and none of their aspects."""

import random

SOURCE = ["soup", "bread", "waiter", "wine list", "salad", "dessert", "pasta", "coffee"]
TARGET = ["screen", "keyboard", "battery life", "charger", "speaker", "mouse"]
OPINIONS = {
    "positive": ["great", "lovely", "superb", "excellent"],
    "negative": ["awful", "poor", "dreadful", "terrible"],
}
OPENINGS = ["the", "i think the", "honestly , the", "we all said that the", "today the"]


def reviews(aspects, count, seed=0):
    rng = random.Random(seed)
    records = []
    for _ in range(count):
        sentiment = rng.choice(list(OPINIONS))
        opening, aspect = rng.choice(OPENINGS), rng.choice(aspects)
        opinion = rng.choice(OPINIONS[sentiment])
        text = f"{opening} {aspect} {rng.choice(['is', 'was', 'was very'])} {opinion} ."
        start, said = len(opening) + 1, text.rindex(opinion)
        mention = {"start": start, "end": start + len(aspect), "sentiment": sentiment}
        mention |= {"opinion_start": said, "opinion_end": said + len(opinion)}
        records.append({"text": text, "sentiment": sentiment, "mentions": [mention]})
    return records
