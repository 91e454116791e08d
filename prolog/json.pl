:- module(relrl_json, [json_text/2]).

/** <module> Replies as JSON

library(http/json) is several times slower and knows no compound terms.
*/

:- use_module(errors, [refuse/2]).

%!  json_text(+Reply, -Text:atom) is det.
%
%   A list in Reply becomes an array, and term(T) the array `[Name, Arg, ...]`,
%   nested as T is. Within T a list has the name "[]".

json_text(Reply, Text) :-
    reply(Reply, Parts, []),
    atomics_to_string(Parts, Text).

reply([]) --> !, ['[]'].
reply([First|Rest]) --> !, ['['], reply(First), replies(Rest), [']'].
reply(term(Term)) --> !, term(Term).
reply(Text) --> { string(Text) }, !, text(Text).
reply(Atomic) --> term(Atomic).

replies([]) --> [].
replies([Reply|Replies]) --> [','], reply(Reply), replies(Replies).

term(Atom) --> { atom(Atom) }, !, text(Atom).
term(Integer) --> { integer(Integer) }, !, { must_be_readable(Integer) }, [Integer].
term(Float) --> { float(Float) }, !, float(Float).
term(Number) --> { number(Number) }, !, { Float is float(Number) }, float(Float).
term(List) --> { is_list(List) }, !, ['["[]"'], terms(List), [']'].
term(Compound) -->
    { compound(Compound), !, compound_name_arguments(Compound, Name, Arguments) },
    ['['], text(Name), terms(Arguments), [']'].
term(String) --> { string(String) }, !, ['["$string",'], text(String), [']'].
term(_) --> { refuse("a term holds an unbound variable where a value is needed", []) }.

% Python reads no longer ones.
must_be_readable(Integer) :-
    (   msb(abs(Integer) \/ 1) < 13_288
    ->  true
    ;   refuse("an integer has 4,000 digits at most", [])
    ).

terms([]) --> [].
terms([Term|Terms]) --> [','], term(Term), terms(Terms).

float(Float) --> { float_class(Float, nan) }, !, ['NaN'].
float(Float) --> { Float == 1.0Inf }, !, ['Infinity'].
float(Float) --> { Float == -1.0Inf }, !, ['-Infinity'].
float(Float) --> [Float].

text(Text) -->
    (   { sub_atom(Text, _, _, _, '"') ; sub_atom(Text, _, _, _, '\\') }
    ->  { escape('\\', Text, Half), escape('"', Half, Escaped) },
        ['"', Escaped, '"']
    ;   ['"', Text, '"']
    ).

escape(Char, Text, Escaped) :-
    atomic_list_concat(Parts, Char, Text),
    atom_concat('\\', Char, Sequence),
    atomic_list_concat(Parts, Sequence, Escaped).
