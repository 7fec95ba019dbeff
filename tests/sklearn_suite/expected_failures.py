"""scikit-learn's tests that fail on fastml, under what docs/scikit-learn.md lists as the cause."""

_TESTS_BY_REASON = {
    "A private name": """
        lof lof_precomputed auto_algorithm split_impurity build_pruned_tree_py
        build_pruned_tree_infinite_loop fit_categorical_raw_labels_are_reencoded
        fit_categorical_missing_values categorical_preprocessor_preserves_feature_order
        categorical_features_mixed_containers""",
    "Errors and warnings have other words": """
        lof_error_n_neighbors_too_large lof_duplicate_samples radius_neighbors_regressor
        neighbors_validate_parameters nearest_neighbors_validate_params bad_monotonic_cst_raises
        KNeighborsClassifier_raise_on_all_zero_weights sample_weight_invalid class_weight_errors
        min_sample_split_1_error invalid_categorical fit_categorical_with_monotonic_constraint""",
    "fastml takes input that scikit-learn refuses": """
        precomputed_sparse_invalid radius_neighbors_sort_results kneighbors_regressor_sparse
        neighbors_minkowski_semimetric_algo_error neighbors_metrics predict_sparse_ball_kd_tree
        error big_input huge_allocations missing_value_errors no_sparse_with_categorical
        fit_categorical_with_absolute_error predict_sparse_int64_indices_raises
        decision_tree_best_splitter_rejects_categorical_limits""",
    "fastml takes input that scikit-learn warns of": """
        radius_neighbors_classifier_outlier_labeling neighbors_minkowski_semimetric_algo_warn
        metric_params_interface friedman_mse_deprecation""",
    "n_neighbors above the number of rows": "neigh_predictions_algorithm_agnosticity",
    "An indefinite VI": "kneighbors_brute_backend radius_neighbors_brute_backend",
    "A fitted search in place of X": "unsupervised_inputs",
    "radius_neighbors is always sorted": """
        k_and_radius_neighbors_train_is_not_query k_and_radius_neighbors_duplicates""",
    "Of splits that score alike, the first column wins": """
        export_text export_text_feature_class_names_array_support""",
    "A tree's input is not rounded to float32": "almost_constant_feature",
    "A random split of categories is a list": """
        random_splitter_categorical random_splitter_high_cardinality_categorical""",
    "A random split of one known value": "random_splitter_missing_values_uses_non_missing_min_max",
}

REASON_OF = {
    f"test_{name}": reason for reason, names in _TESTS_BY_REASON.items() for name in names.split()
}
