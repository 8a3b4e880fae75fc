"""Closed lists of English that say nothing about any one product."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words(
    """no not never without cannot cant can't dont don't doesnt doesn't didnt didn't wont won't
    isnt isn't wasnt wasn't aren't weren't couldnt couldn't wouldn't haven't hasn't unable"""
)

# Grammar, intensifiers, and verbs and nouns too light to name a topic.
FILLERS = NEGATIONS | _words(
    """a an the this that these those my your ur our their his her its it's i i'm im i've i'd i'll
    me we we're us you u you're he she him they they're them it one ones who what which why how when
    where there here 's is am are was were be been being do does did done doing have has had having
    will would shall should can could may might must and or but so if then than as because of in on
    at to for from with by about into out up off over down back again away around after before since
    until till while through very too really quite pretty just even still yet already always ever
    also only much many more most less least lot lots bit little all any some every each both other
    another such same own super extremely absolutely totally completely highly definitely truly
    simply seriously actually rather fairly somewhat kind kinda sort way far now anymore longer
    sometimes often constantly get make take give go come keep say tell ask try want need use see
    seem look feel think know put let allow able happen got made took gave went came kept said told
    thing something anything nothing everything someone everyone time day week month year today
    please pls plz kindly guy y'all oh yes etc well enough overall new old first last whole
    add show offer provide receive refuse fix customer person people"""
)

# Verdicts that do not say what is right or wrong.
VERDICTS = _words(
    """good great best better excellent amazing awesome wonderful fantastic nice lovely fine ok okay
    perfect superb brilliant outstanding exceptional incredible terrific fabulous cool decent solid
    top notch favourite favorite love like enjoy recommend happy pleased satisfied impressed glad
    thank thanks kudos wow interesting special satisfactory pleasant sweet job star
    bad worse worst terrible horrible awful poor useless rubbish nonsense stupid trash garbage junk
    crap suck lousy pathetic ridiculous joke disgrace shame nightmare disaster mess hate dislike
    disappointed disappointment annoying frustrating unhappy upset angry tired sad regret avoid
    beware waste unacceptable mediocre average meh wrong problem issue trouble complaint difficult
    hard fail understand stay return buy"""
)

# Names for whatever is being reviewed. A file's own are found from how its reviews use them.
WHOLES = _words(
    """app application product item purchase place spot company business brand site website platform
    restaurant hotel store shop experience visit"""
)

# Topics that share a stem with an empty verb.
NOUNS = _words("returns offers fixes")

TITLES = _words("mr mrs ms miss dr doctor nurse chef")
ROLES = _words("waiter waitress server host hostess manager agent driver guide bartender named")

# What makes one review worth a manager's own reading.
GRAVE = _words(
    """injury injured hurt burn burnt bleeding hospital sick vomit poisoning allergic unsafe
    dangerous hazard fire smoke shock fraud scam stole stolen theft hacked unauthorized unauthorised
    lawyer sue legal police regulator racist discrimination harassment threaten bribe stranded
    cockroach bedbug mould mold rat"""
)
