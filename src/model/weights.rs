//! Every weight and floor that decides what is told, and in which order.

// The worth of a lesson that is told ahead: chance, times trust, times cost.

/// What is left of a sighting's weight after each later session.
pub const FADE: f64 = 0.98;
/// Sessions without the problem that are assumed before any is seen.
pub const PRIOR_SESSIONS: f64 = 8.0;
/// What a session from before the problem's first sighting counts. The project may have changed since.
pub const SESSION_BEFORE: f64 = 0.3;
/// The first sighting of a problem says less about the future than each later one.
pub const FIRST_SIGHTING: f64 = 0.8;
/// The same for each session in a hundred in which the model that worded it expected the mistake, up to that.
pub const FIRST_SIGHTING_PER_ODDS: f64 = 0.038;
/// What is left of that for a problem in the code, such as a red test, which is mostly mended for good.
pub const IN_CODE: f64 = 0.4;
/// What is left of it for a refused flag or program with no known replacement. That is often one slip: if it has not
/// come again within about ten sessions, it seldom does.
pub const WITHOUT_A_REPLACEMENT: f64 = 0.55;
/// The weight of a session that avoided the problem. It shows that the situation still comes up.
pub const AVOIDED_SIGHTING: f64 = 0.5;
/// The trust in a remedy that the error implies but no run has proven.
pub const UNPROVEN: f64 = 0.7;
/// What each of these counts for a memory, where a proof counts one.
pub const HELPFUL: f64 = 1.0;
pub const USED: f64 = 0.3;
/// How much merit rises with the logarithm of those.
pub const PRAISE: f64 = 0.25;
/// What each of these counts against it.
pub const HARMFUL: f64 = 3.0;
pub const MISS: f64 = 1.0;
pub const REFUTATION: f64 = 1.0;
pub const IGNORED: f64 = 0.3;
pub const HALF_LIFE_DAYS: f64 = 90.0;
/// For what is pinned, and for rules.
pub const LONG_HALF_LIFE_DAYS: f64 = 720.0;
/// How many seconds cost as much as one more run.
pub const SECONDS_PER_STEP: f64 = 60.0;
/// Worth grows with this power of the cost, so that a frequent slip still beats a rare disaster.
pub const COST_POWER: f64 = 0.15;
/// The least worth for which a lesson is told at a session's start.
pub const FLOOR_AT_START: f64 = 0.016;
/// The same at a cue that makes it likelier: its program, its task, or an edit in its language.
pub const FLOOR_AT_CUE: f64 = 0.014;
/// The same at a prompt that asks for its task, such as "commit this".
pub const FLOOR_FOR_A_TASK: f64 = 0.02;
/// The same at the very command that failed.
pub const FLOOR_AT_ITS_COMMAND: f64 = 0.008;
/// The same for a lint, which shares its line with others.
pub const FLOOR_FOR_A_LINT: f64 = 0.004;

// The order in which memories are read, where only the first few are.

/// A sighting weighs e times as much as one that is this many days older.
pub const PRIORITY_DAYS: f64 = 21.0;
pub const PRIORITY_OF_A_PIN: f64 = 1e6;
/// For each degree of the harm that a rule prevents.
pub const PRIORITY_OF_HARM: f64 = 1e4;
/// For a lesson that is told only at its error, so that it does not crowd out those that are told ahead.
pub const PRIORITY_OF_A_ONE_OFF: f64 = -3.0;

// The relevance of a memory to a prompt or a goal, from zero to one.

/// Below this, silence is better.
pub const RELEVANCE_FLOOR: f64 = 0.4;
/// Lower than a prompt's, since the caller asked and would rather see a near miss than nothing.
pub const RELEVANCE_FLOOR_WHEN_ASKED: f64 = 0.28;
/// With more lessons than this, the floor rises by `FLOOR_RISE` for each tenfold.
pub const FEW_LESSONS: f64 = 15.0;
pub const FLOOR_RISE: f64 = 0.3;
/// At this relevance, a prompt nearly quotes the lesson.
pub const CLOSE: f64 = 0.7;
/// A memory that scores less than this share of the best one is not told beside it.
pub const SHARE_OF_THE_BEST: f64 = 0.6;
/// For a memory with a file or symbol that the caller gave.
pub const BY_GIVEN_TAG: f64 = 0.8;
/// The most that shared words can give.
pub const BY_WORDS: f64 = 0.85;
/// For a memory with a name that the prompt has, and what is added if a short prompt has no other.
pub const BY_ANY_NAME: f64 = 0.2;
pub const BY_THE_ONLY_NAME: f64 = 0.6;
/// The weight of a plain word and of an everyday one, where any other weighs one.
pub const PLAIN_WORD: f64 = 0.5;
pub const EVERYDAY_WORD: f64 = 0.15;
/// The weight of shared words that counts as full evidence. A report of trouble needs less than a request for something
/// new, since memories are mostly about trouble.
pub const ENOUGH_WORDS_FOR_TROUBLE: f64 = 1.6;
pub const ENOUGH_WORDS: f64 = 2.4;
/// Up to this many memories on one entity, each hop through it has its full weight.
pub const CLOSE_KNIT: f64 = 3.0;
/// What is left after a hop through a shared command, and through a link between like or neighbouring memories.
pub const HOP_BY_COMMAND: f64 = 0.4;
pub const HOP_BY_LINK: f64 = 0.7;

// Factors on that relevance.

/// Times the logarithm of the sessions that met it.
pub const FREQUENCY: f64 = 0.05;
/// The most that age takes away.
pub const RECENCY: f64 = 0.3;
/// For the user's own warning, for any other memory that is no lesson, and for a pin.
pub const USERS_CAUTION: f64 = 0.9;
pub const NOTE: f64 = 0.75;
pub const PIN: f64 = 1.3;

// Relevance by meaning. These were set with all-MiniLM-L6-v2 on the anti-repeat dataset's dev part.

/// The lift that a memory needs to be considered by meaning alone.
pub const STANDS_OUT: f64 = 0.2;
/// The shares of words and of lift in a relevance by both.
pub const WORDS_WEIGHT: f64 = 0.3;
pub const LIFT_WEIGHT: f64 = 0.7;
/// A shared word raises a cosine whether or not the meaning is shared, so the same lift says more without one.
pub const LIFT_WEIGHT_WITHOUT_WORDS: f64 = 1.36;
/// With more vectors than this, the best match is discounted, since some will be close by chance.
pub const FEW_VECTORS: f64 = 20.0;
/// That discount, for each tenfold.
pub const LIFT_BY_CHANCE: f64 = 0.15;
/// A relevance by words above this is never lowered by the vectors.
pub const SURE_BY_WORDS: f64 = 0.7;
/// So that a quoted error still comes first.
pub const MOST_BY_MEANING: f64 = 0.95;
/// Two lifts this close are a tie.
pub const TIE: f64 = 0.03;
