"""The functions that a query may call: they compute from their arguments and touch nothing."""

_AGGREGATES = """array_agg avg bit_and bit_or bool_and bool_or corr count covar_pop covar_samp every grouping json_agg
json_object_agg jsonb_agg jsonb_object_agg max min mode percentile_cont percentile_disc regr_count regr_intercept
regr_r2 regr_slope stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance any_value"""
_WINDOWS = "cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number"
_NUMBERS = """abs acos asin atan atan2 cbrt ceil ceiling cos degrees div exp floor gcd lcm ln log log10 mod pi pow power
radians random round scale sign sin sqrt tan to_number trim_scale trunc width_bucket"""
_TEXT = """ascii btrim char_length character_length chr concat concat_ws format initcap left length lower lpad ltrim md5
octet_length plainto_tsquery regexp_count regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array
regexp_split_to_table regexp_substr repeat replace reverse right rpad rtrim similarity split_part starts_with
string_to_array strpos substr to_char to_tsquery to_tsvector translate ts_rank unaccent upper websearch_to_tsquery"""
_DATES = """age date date_bin date_part date_trunc daterange isfinite justify_days justify_hours justify_interval
make_date make_interval make_time make_timestamp make_timestamptz now timezone to_date to_timestamp tsrange tstzrange"""
_COLLECTIONS = """array array_append array_cat array_length array_position array_remove array_to_string cardinality
generate_series json_array_elements json_array_elements_text json_array_length json_build_array json_build_object
json_each json_each_text json_extract_path json_extract_path_text json_typeof jsonb_array_elements
jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text
jsonb_extract_path jsonb_extract_path_text jsonb_object_keys jsonb_typeof row row_to_json to_json to_jsonb unnest"""
_CONDITIONS = "all any coalesce exists greatest least nullif num_nonnulls num_nulls some"

AGGREGATES = frozenset(_AGGREGATES.split())
FUNCTIONS = AGGREGATES.union(
    *(names.split() for names in (_WINDOWS, _NUMBERS, _TEXT, _DATES, _COLLECTIONS, _CONDITIONS))
)
