"""The words that the guess learns each kind from. They are model-written."""

from norms.labels import WordKind

_WORDS = {
    WordKind.COUNT_NOUN: """
        badger heron trout beetle lizard donkey moose puppy oyster parrot wasp goose apricot radish muffin sausage
        walnut pancake daisy cactus acorn twig kettle ladle mug jar bucket broom pillow blanket mirror candle lamp
        stool shelf drawer ladder wrench chisel screw nail drill clamp file rake hook rope chain lock switch plug pipe
        tractor ferry van sled jacket sock cap tie button ring harp whistle bell arrow shield bomb trap net tent barn
        tower bridge fence roof tunnel road school hospital library shop park island valley beach cave lake forest
        cloud planet moon nose thumb knee lung bone tooth hand head nurse farmer soldier uncle king guard judge pilot
        thief student neighbor girl crowd letter map ticket stamp coin magazine computer phone printer kite puzzle box
        bag wheel brick pebble shell feather flag sign card photograph statue bath bench clip stick tank plate patch
        grapes boots pants stairs keys cookies women people lawyer priest tourist customer leader poet victim enemy
    """,
    WordKind.MASS_NOUN: """
        milk honey butter flour sugar salt pepper rice pasta bread cheese pork vinegar juice beer whiskey cream yogurt
        gravy mustard cereal spinach wheat hay grass moss sand mud clay gravel dust ash soil coal oil petrol ink paint
        glue wax soap shampoo toothpaste cotton silk velvet denim nylon rubber plastic cardboard paper copper silver
        aluminum marble cement timber ice steam smoke fog rain blood sweat saliva hair fur luggage equipment cutlery
        clothing machinery trash laundry money medicine tobacco perfume oxygen
    """,
    WordKind.ABSTRACT_NOUN: """
        freedom justice truth honesty courage wisdom beauty peace anger fear joy grief pride shame hope love envy
        patience loyalty mercy faith luck fate power wealth poverty health safety danger knowledge memory belief opinion
        theory reason purpose method problem solution question fact secret mistake excuse promise rule law crime duty
        right choice chance risk success failure effort skill habit talent mood attitude dream thought plan goal
        democracy religion culture science history economy politics education marriage friendship career business
        trade price cost debt tax value quality amount size speed length weight distance direction time moment week
        century future age beginning event meeting war accident journey adventure contest argument advice news story
        language joke lesson difference change growth result effect system pattern type example situation pain
        illness hunger energy silence noise comfort trouble respect control interest damage evening autumn weekend
        wedding festival holiday sport tennis music song poem chemistry climate
    """,
    WordKind.VERB: """
        run walk swim climb crawl throw catch kick pull lift drop bend break cut tear pour stir boil chew swallow bite
        breathe sleep wake laugh cry shout whisper speak ask say explain argue teach learn read think know believe
        remember guess decide choose want need enjoy hate admire forgive give take bring send buy sell borrow lend pay
        forget steal keep leave arrive come go enter follow chase hide seek meet join help save kill fight win build
        create grow melt burn shine spin roll sink float hang sit stand lean wait begin finish try allow refuse agree
        obey invite marry greet squeeze rub scratch wipe sweep dig fold wrap shut reach grab slip sneeze stare improve
        mend reduce compare prove avoid accept annoy frighten protect
    """,
    WordKind.ADJECTIVE: """
        big small tiny huge long short wide narrow thick thin heavy deep round flat sharp smooth rough soft hard warm
        cool dry damp clean bright dark pale red blue yellow purple gray loud quiet sour bitter salty fresh rotten fast
        slow early late new old young ancient modern strong weak sick tired hungry alive dead blind angry sad afraid
        proud calm nervous lonely jealous bored excited brave cruel polite rude honest lazy clever stupid shy funny
        gentle friendly good bad evil nice ugly beautiful rich poor cheap expensive easy difficult simple strange
        normal rare true false safe dangerous free busy full loose tight wild famous important useful possible legal
        similar equal wooden rainy sticky broken frozen electric foreign royal secure
    """,
}
EXAMPLES = {word: kind for kind, words in _WORDS.items() for word in words.split()}
